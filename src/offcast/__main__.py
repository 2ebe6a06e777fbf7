from offcast.cli.main import main

raise SystemExit(main())
