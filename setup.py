"""What pyproject.toml cannot say: a wheel holds binaries, which make builds."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py
from setuptools.errors import PlatformError

ROOT = Path(__file__).resolve().parent
MAKEFILES = ("firmware/firmware.mk", "host/native/native.mk", "host/sim/sim.mk", "tools/dist.mk")


def build_binaries(destination: Path) -> None:
    check = subprocess.run(
        ["/bin/sh", ROOT / "tools/install-packages", "--check", "package"],
        stderr=subprocess.PIPE,
        text=True,
    )
    if check.returncode:
        raise PlatformError(check.stderr.strip())
    # The makefiles write beside the sources, so they get a tree of links.
    with tempfile.TemporaryDirectory() as folder:
        for name in ("firmware", "host", "tools"):
            Path(folder, name).symlink_to(ROOT / name)
        make = ["make", "--silent", f"-j{os.cpu_count() or 1}", *(f"-f{mk}" for mk in MAKEFILES)]
        outputs = ["PACKAGE=out", "IMAGE_DIR=out", "NATIVE=out/libleafsign.so"]
        environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
        if subprocess.call([*make, *outputs, "package-binaries"], cwd=folder, env=environment):
            raise PlatformError("the binaries did not build; see the messages above")
        shutil.copytree(Path(folder, "out"), destination, dirs_exist_ok=True)


class BuildWithBinaries(build_py):
    def run(self) -> None:
        super().run()
        # An editable install uses what make has left in the checkout.
        if not self.editable_mode:
            build_binaries(Path(self.build_lib, "leafsign", "_built"))


class PlatformDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class AnyPythonWheel(bdist_wheel):
    """ctypes loads the library, so only the platform matters."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


# In a lasting build folder, deleted modules would live on in every later wheel.
with tempfile.TemporaryDirectory() as build_folder:
    setup(
        distclass=PlatformDistribution,
        cmdclass={"build_py": BuildWithBinaries, "bdist_wheel": AnyPythonWheel},
        options={"build": {"build_base": build_folder}},
    )
