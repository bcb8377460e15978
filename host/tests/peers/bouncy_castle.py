"""Bouncy Castle's HSS, through Peer.java."""

import os
import shutil
import subprocess
from pathlib import Path

JAR = Path(os.environ.get("BCPROV_JAR", "/usr/share/java/bcprov.jar"))


def missing():
    """What to install first, as a sentence, or None."""
    present = {"default-jdk-headless": shutil.which("javac"), "libbcprov-java": JAR.exists()}
    packages = " ".join(name for name, found in present.items() if not found)
    return f"Bouncy Castle needs: apt-get install {packages}" if packages else None


class BouncyCastle:
    def __enter__(self):
        command = ["java", "-cp", JAR, Path(__file__).with_name("Peer.java")]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        return self

    def __exit__(self, *exception):
        self._process.communicate()

    def _ask(self, *words):
        words = (word.hex() if isinstance(word, bytes) else word for word in words)
        print(*words, file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise RuntimeError("Peer.java failed; see its standard error")
        return line.strip()

    def verify(self, public_key, message, signature):
        return self._ask("verify", public_key, message, signature) == "true"

    def generate(self, levels):
        """`levels` are pairs of height and w, from the top."""
        return bytes.fromhex(self._ask("keygen", *(f"{height}:{w}" for height, w in levels)))

    def sign(self, message):
        return bytes.fromhex(self._ask("sign", message))

    def time(self, keys, message):
        """Median seconds over the whole lives of some keys with H = 10 and W4."""
        times = (int(word) / 1e9 for word in self._ask("time", keys, message).split())
        return dict(zip(("keygen", "sign", "verify"), times, strict=True))
