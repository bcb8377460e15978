"""Every scheme of docs/schemes.md in plain Python, as an oracle. It shares no code with leafsign.

It keeps no state and no traversal: any leaf signs at any time. A tree is built when first needed,
at up to 10 ms a leaf, so keep heights small.
"""

from model.calls import counting
from model.key import Key, verify

__all__ = ["Key", "counting", "verify"]
