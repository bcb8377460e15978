import sys

from leafsign._cli import main

sys.exit(main())
