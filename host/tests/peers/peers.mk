# The cross-check with Bouncy Castle. It installs nothing, and names any package that is missing.
# From the repository's root, after a build: make -f host/tests/peers/peers.mk peers

PEERS_PYTHON ?= .venv/bin/python

.PHONY: peers
peers:
	@$(PEERS_PYTHON) host/tests/peers/bouncy_castle.py
	$(PEERS_PYTHON) -m pytest -m slow host/tests/peers
