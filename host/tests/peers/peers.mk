# The cross-check with Bouncy Castle.

.PHONY: peers
peers: all
	@tools/install-packages peers
	.venv/bin/pytest -m slow host/tests/peers
