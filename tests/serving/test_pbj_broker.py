"""`clincoref pbj` through a real Artemis broker."""

import os
import subprocess
from contextlib import ExitStack

import pytest

from clincoref.cas import types
from clincoref.cas.records import read_record
from clincoref.serving.pbj import STOP, identity
from java.real_java import classpath
from serving.artemis import PASSWORD, USER, Artemis, distribution
from serving.running_service import ENVIRONMENT, HERE, TROUBLE
from support import chains_in, load_strictly, write, xmi

pytestmark = pytest.mark.java

DURABLE = {"persistent": "true"}
PIPER = """
add PythonRunner Command="-m clincoref pbj {options}" LogFile=clincoref.log
add SimpleSegmentAnnotator
add SentenceDetector
add TokenizerAnnotatorPTB
add JmsExchange port={port} user={user} password={password}
add FileTreeXmiWriter
"""


@pytest.fixture(scope="module")
def artemis(tmp_path_factory):
    broker = Artemis(tmp_path_factory.mktemp("artemis"))
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


def broker_options(artemis):
    return [word for s in "rs" for word in (f"-{s}h", "127.0.0.1", f"-{s}pt", str(artemis.port), f"-{s}u", USER)]


class Client(ExitStack):
    """Java's side of two queues, and the workers started on them."""

    def __init__(self, artemis, name):
        super().__init__()
        self.artemis, self.notes, self.replies = artemis, f"{name}.notes", f"{name}.replies"

    def send(self, *bodies):
        with self.artemis.queue(self.notes) as queue:
            for body in bodies:
                queue.send(body, DURABLE)

    def start_worker(self, *options):
        queues = ["--receive_queue", self.notes, "--send_queue", self.replies]
        line = ["clincoref", "pbj", "-p", TROUBLE, *broker_options(self.artemis), *queues, *options]
        environment = ENVIRONMENT | {"CLINCOREF_PBJ_PASSWORD": PASSWORD}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        worker = self.enter_context(subprocess.Popen(line, env=environment, text=True, **pipes))
        self.callback(worker.kill)
        return worker

    def drain(self, name):
        """All that is in a queue. Sending a last message shows where it ends."""
        bodies = []
        with self.artemis.queue(name) as queue:
            queue.subscribe()
            queue.send(b"end", {})
            while b"end" not in bodies:
                queue.acknowledge(message := queue.receive())
                bodies.append(message.body)
        return bodies[:-1]

    def texts_answered(self):
        return [body if body == STOP else load_strictly(body).sofa_string for body in self.drain(self.replies)]


@pytest.fixture
def client(artemis, request):
    with Client(artemis, request.node.name) as client:
        yield client


def test_every_message_is_answered_once_and_in_order_whatever_fails(client):
    texts = ["Jane é😀", "raise Jane", "hang Jane", "Jane again", "die Jane", "Jane again"]
    client.send(*map(xmi, texts), b"Jane, not XMI", b"", STOP)
    worker = client.start_worker("--time-limit", "3")
    log = worker.communicate(timeout=120)[0]
    *replies, last = client.drain(client.replies)
    cases = [load_strictly(reply) for reply in replies]
    assert ([cas.sofa_string or "" for cas in cases], last) == ([*texts, "", ""], STOP)
    assert all(reply.isascii() for reply in replies)
    causes = {place: record["failure"] for place, cas in enumerate(cases, 1) if (record := read_record(cas, "pbj"))}
    assert list(causes) == [2, 3, 5, 7, 8]
    assert all(f"message {place} failed: {cause}" in log for place, cause in causes.items())
    assert [place for place, cas in enumerate(cases, 1) if cas.select(types.SEGMENT)] == [1, 4, 6]
    assert (worker.returncode, log.splitlines()[-1]) == (1, "8 answered, 5 of them failed")
    assert "Jane" not in log
    assert PASSWORD not in log
    assert client.drain(client.notes) == []


def test_a_note_that_a_killed_worker_held_goes_to_the_next_worker(client):
    client.send(xmi("first"), xmi("hang"), xmi("third"), STOP)
    killed = client.start_worker()
    with client.artemis.queue(client.replies) as replies:
        replies.subscribe()
        replies.receive()
    killed.kill()
    killed.wait()
    client.start_worker("--time-limit", "2").wait(120)
    assert client.texts_answered() == ["first", "hang", "third", STOP]


def test_a_crash_between_reply_and_acknowledgement_gives_no_second_reply(client):
    client.send(xmi("first"), xmi("second"), STOP)
    with client.artemis.queue(client.notes) as notes, client.artemis.queue(client.replies) as replies:
        notes.subscribe()
        replies.send(xmi("the reply before the crash"), identity(notes.receive()))
    assert client.start_worker().wait(120) == 0
    assert client.texts_answered() == ["the reply before the crash", "second", STOP]


def test_the_worker_outlives_a_restart_of_the_broker(client):
    worker = client.start_worker("--wait", "120")
    assert worker.stdout.readline().startswith("reading ")
    client.artemis.stop()
    client.artemis.start()
    client.send(xmi("afterwards"), STOP)
    assert "lost the connection" in worker.communicate(timeout=120)[0]
    assert (worker.returncode, client.texts_answered()) == (0, ["afterwards", STOP])


def test_a_wrong_password_is_refused_and_not_printed(client):
    worker = client.start_worker("--receive_pass", "wrong-s3cret")
    log = worker.communicate(timeout=120)[0]
    assert worker.returncode == 2
    assert f"the broker refused the login from '{USER}'" in log
    assert "s3cret" not in log


@pytest.mark.parametrize("version", ["ctakes5", "ctakes6"])
def test_ctakes_starts_the_worker_and_loads_its_replies_strictly(artemis, version, tmp_path):
    # The long note's XMI is far above the 100 KB at which Artemis starts to stream a message.
    notes = {"a": "Ærø 頭, 5 µg.\nA mass was seen. It is firm.\n", "b": "Sø well. " * 2000 + "\n", "c": "x\n" * 15000}
    options = " ".join([*broker_options(artemis), "--max-characters 25000"])
    piper = PIPER.format(options=options, port=artemis.port, user=USER, password=PASSWORD)
    write(tmp_path, {"pbj.piper": piper, **{f"notes/{name}.txt": text for name, text in notes.items()}})
    jars = os.pathsep.join([".", classpath(version), str(distribution() / "lib/*")])
    subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", tmp_path, HERE / "JmsExchange.java"], check=True)
    runner = ["java", "-Dfile.encoding=UTF-8", "-cp", jars, "org.apache.ctakes.core.pipeline.PiperFileRunner"]
    environment = ENVIRONMENT | {"CLINCOREF_PBJ_PASSWORD": PASSWORD}
    arguments = ["-p", "pbj.piper", "-i", "notes", "-o", "out"]
    subprocess.run([*runner, *arguments], cwd=tmp_path, env=environment, check=True, timeout=150)
    cases = {name: load_strictly((tmp_path / f"out/{name}.txt.xmi").read_bytes()) for name in notes}
    assert {name: cas.sofa_string for name, cas in cases.items()} == notes
    assert chains_in(cases["a"]) == [["A mass", "It"]]
    assert cases["b"].select(types.DEPENDENCY_NODE)
    assert "the limit is 25,000" in read_record(cases["c"], "pbj")["failure"]
    assert "message 3 failed" in (tmp_path / "out/clincoref.log").read_text()
