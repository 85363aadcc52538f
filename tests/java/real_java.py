"""Real Java software for the tests: classpaths from Maven, the bridge's jar, and a UIMA to give commands to."""

import base64
import os
import subprocess
from functools import cache
from pathlib import Path

from clincoref.cas import types
from serving.running_service import ENVIRONMENT

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILT = HERE / "target"
PIPELINES = ROOT / "pipelines"
SHARED_UIMA = ROOT.parent / "shared/data/uima"
VIEW = "_InitialView"


def maven(*arguments):
    subprocess.run(["mvn", "--batch-mode", "--quiet", *map(str, arguments)], check=True)


@cache
def bridge_jar():
    maven("-f", ROOT / "annotators/uima-bridge", "package")
    return ROOT / "annotators/uima-bridge/target/clincoref-uima-bridge.jar"


@cache
def classpath(profile):
    """The bridge, and the jars of one profile in pom.xml."""
    listing = BUILT / f"{profile}.classpath"
    maven("-f", HERE, "-P", profile, "dependency:build-classpath", f"-Dmdep.outputFile={listing}")
    return os.pathsep.join([str(bridge_jar()), listing.read_text()])


@cache
def driver_classpath(profile):
    subprocess.run(["javac", "-cp", classpath(profile), "-d", BUILT / profile, HERE / "Driver.java"], check=True)
    return os.pathsep.join([str(BUILT / profile), classpath(profile)])


class JavaError(Exception):
    pass


class Uima(subprocess.Popen):
    """A JVM that runs Driver.java."""

    def __init__(self, profile):
        command = ["java", "-cp", driver_classpath(profile), "Driver"]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT)

    def __call__(self, *words):
        encoded = (base64.b64encode(str(word).encode("utf-16-be", "surrogatepass")) for word in words)
        self.stdin.write(b" ".join(encoded) + b"\n")
        self.stdin.flush()
        status, _, answer = self.stdout.readline().partition(b" ")
        text = base64.b64decode(answer).decode("utf-16-be", "surrogatepass")
        if status != b"ok":
            raise JavaError(text)
        return text

    def show(self, type_name, feature="", view=VIEW):
        shown = self("show", view, type_name, feature)
        return shown.split("\0") if shown else []

    def chains(self, view=VIEW):
        return sorted(self.show(types.CHAIN, "members", view))

    def resolve(self, text):
        self("text", text)
        self("process")
        return self.chains()
