from keygist.cli.main import main

raise SystemExit(main())
