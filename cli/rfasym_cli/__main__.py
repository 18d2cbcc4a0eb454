from rfasym_cli.main import main

raise SystemExit(main())
