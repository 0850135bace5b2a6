"""Uses an installed Meshfold, after moving it, as another project would."""

import os
import shlex
import unittest

from command import BUILD, ROOT, CommandTest, environment

CMAKE = os.environ.get("CMAKE_COMMAND", "cmake")


class Installed(CommandTest):
    def setUp(self):
        self.work = self.folder()
        self.execute(CMAKE, "--install", BUILD, "--prefix", self.work / "first")
        self.prefix = (self.work / "first").rename(self.work / "moved")

    def assert_runs(self, program):
        done = self.execute(self.prefix / "bin/meshfold", "launch", "-n", 4, program)
        self.assertIn("rank 3: mean gradient 2 20\n", done.stdout)

    def test_pkg_config(self):
        search = environment(PKG_CONFIG_PATH=str(self.prefix / "lib/pkgconfig"))
        flags = self.execute("pkg-config", "--cflags", "--libs", "meshfold", env=search).stdout
        self.execute(
            os.environ.get("CC", "cc"),
            ROOT / "examples/all_reduce.c",
            *shlex.split(f"{os.environ.get('CFLAGS', '')} {flags}"),
            f"-Wl,-rpath,{self.prefix}/lib",
            f"-o{self.work}/program",
        )
        self.assert_runs(self.work / "program")

    def test_find_package(self):
        build = self.work / "build"
        self.execute(
            CMAKE, f"-S{ROOT}/examples", f"-B{build}", f"-DCMAKE_PREFIX_PATH={self.prefix}"
        )
        self.execute(CMAKE, "--build", build, "--target", "all_reduce")
        self.assert_runs(build / "all_reduce")


if __name__ == "__main__":
    unittest.main()
