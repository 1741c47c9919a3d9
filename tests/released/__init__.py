"""What each release promised: its public names, and files that it wrote. A release's folder is never edited."""

from pathlib import Path

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.json"))
