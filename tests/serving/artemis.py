"""A real Artemis broker on loopback, from Apache's own distribution."""

import socket
import subprocess
from contextlib import closing
from functools import cache

from clincoref.serving.broker import Address, Queue
from java.real_java import BUILT, HERE, maven

VERSION = "2.40.0"
USER, PASSWORD = "clinic", "a-password-for-the-tests"


@cache
def distribution():
    archive = f"org.apache.activemq:apache-artemis:{VERSION}:tar.gz:bin"
    maven("-f", HERE, "dependency:unpack", f"-Dartifact={archive}", f"-DoutputDirectory={BUILT}")
    return BUILT / f"apache-artemis-{VERSION}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Artemis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        unused = [f"--no-{protocol}-acceptor" for protocol in ("amqp", "hornetq", "mqtt", "stomp")]
        small = ["--no-web", "--no-autotune", "--nio", "--java-memory", "512M", *unused]
        login = ["--require-login", "--user", USER, "--password", PASSWORD]
        place = ["--host", "127.0.0.1", "--default-port", str(self.port)]
        create = ["sh", distribution() / "bin/artemis", "create", folder, "--silent"]
        subprocess.run([*create, *small, *login, *place], check=True, stdout=subprocess.DEVNULL)
        # By default it blocks senders on a disk that is 90% full, as a build machine's may be.
        (folder / "etc/broker.properties").write_text("maxDiskUsage=100\n")

    def start(self):
        self.process = subprocess.Popen([self.folder / "bin/artemis", "run"], stdout=subprocess.DEVNULL)
        with self.queue("ready"):
            pass

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def queue(self, name):
        return closing(Queue.connect(Address(name, "127.0.0.1", self.port, USER, PASSWORD), 120))
