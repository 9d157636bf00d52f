from red7_agents.cli import main

raise SystemExit(main())
