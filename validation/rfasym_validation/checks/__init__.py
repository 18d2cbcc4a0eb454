"""The checks behind `rfasym validate`."""
