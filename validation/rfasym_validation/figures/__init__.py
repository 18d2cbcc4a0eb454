"""The figures behind `rfasym reproduce`: thin scripts over the public library."""
