import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import cassis
import pytest
from lxml import etree

import clincoref
from clincoref.cas.typesystem import parse_typesystem, typesystem_xml
from clincoref.cas.xmi import markup
from serving.running_service import ENVIRONMENT, TOKEN, TROUBLE, Service

NOTE = "A mass was seen. It is firm."
SECRET = "Zorvalimab"


def xmi_of(text):
    return etree.tostring(markup.from_text(text)[0])


def spans(reply):
    return [[(m["begin"], m["end"], m["text"]) for m in chain["mentions"]] for chain in reply.json["chains"]]


@pytest.fixture(scope="module")
def service():
    with Service() as running:
        yield running


@pytest.fixture(scope="module")
def small():
    limits = ["--time-limit=3", "--max-megabytes=1", "--max-characters=1000"]
    with Service("--pipeline", TROUBLE, "--workers=2", *limits) as running:
        yield running


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (f"😊 {NOTE}", "text/plain"),
        (f"😊 {NOTE}", "application/x-www-form-urlencoded"),
        (f"😊 {NOTE}".encode("utf-16-le"), "text/plain; charset=utf-16-le"),
        (json.dumps({"text": f"😊 {NOTE}"}), "application/json"),
        (xmi_of(f"😊 {NOTE}"), "application/vnd.xmi+xml"),
    ],
    ids=["text", "curl's default", "a named charset", "JSON", "XMI"],
)
def test_chains_are_given_in_code_points(service, body, content_type):
    assert spans(service.call("/chains", body, Content_Type=content_type)) == [[(2, 8, "A mass"), (19, 21, "It")]]


def test_an_empty_note_has_no_chains(service):
    assert spans(service.call("/chains", "")) == []


def test_xmi_is_what_the_pipeline_gives(service):
    pipeline = clincoref.load()
    assert service.call("/xmi", xmi_of(NOTE)).body == pipeline.process_xmi(xmi_of(NOTE))[0]
    assert service.call("/xmi", NOTE, Content_Type="text/plain").body == pipeline.process_text(NOTE)[0]


def test_the_served_type_system_loads_the_served_xmi(service):
    typesystem = parse_typesystem(service.call("/typesystem").body)
    cas = cassis.load_cas_from_xmi(service.call("/xmi", xmi_of(NOTE)).body.decode(), typesystem)
    assert [str(chain) for chain in clincoref.chains(cas)] == ["A mass | It"]


def test_a_delta_holds_only_what_changed(small):
    declared = typesystem_xml()
    path = f"/delta?typesystem_bytes={len(declared)}"
    first = etree.fromstring(small.call(path, declared + xmi_of(NOTE)).body)
    assert {etree.QName(element).localname for element in first} == {"NULL", "Segment", "Paragraph", "View"}
    assert first[-1].get("added_members").split() == [element.get(markup.ID) for element in first[1:-1]]
    again = etree.fromstring(small.call(path, declared + small.call("/xmi", xmi_of(NOTE)).body).body)
    assert [element.tag for element in again] == [markup.NULL]


def test_a_sent_type_system_cannot_import_files(small, tmp_path):
    (tmp_path / "types.xml").write_bytes(typesystem_xml())
    importing = f'<typeSystemDescription><imports><import location="{tmp_path}/types.xml"/></imports>'
    declared = f"{importing}</typeSystemDescription>".encode()
    reply = small.call(f"/delta?typesystem_bytes={len(declared)}", declared + xmi_of(NOTE))
    assert (reply.status, b"type system lacks" in reply.body) == (422, True)


def test_the_interface_is_described_and_no_page_is_served(small):
    assert set(small.call("/openapi.json").json["paths"]) == {"/chains", "/xmi", "/delta", "/typesystem", "/health"}
    assert [small.call(path).status for path in ("/", "/docs", "/redoc")] == [404] * 3


def test_many_callers_each_get_their_own_note(small):
    notes = [f"Note number {number}." for number in range(24)]
    with ThreadPoolExecutor(8) as threads:
        replies = threads.map(lambda note: small.call("/xmi", xmi_of(note)).body, notes)
    assert [etree.fromstring(reply).find(markup.SOFA).get("sofaString") for reply in replies] == notes


@pytest.mark.parametrize(("order", "status"), [("hang", 504), ("die", 500), ("raise", 500)])
def test_a_worker_in_trouble_costs_one_note(small, order, status):
    assert small.call("/chains", order).status == status
    assert [small.call("/chains", NOTE).status for _ in range(2)] == [200, 200]


@pytest.mark.parametrize(("path", "option"), [("/xmi", "--max-megabytes"), ("/chains", "--max-characters")])
def test_an_oversize_body_is_refused_before_it_is_sent(small, path, option):
    reply = small.call(path, b"", Content_Length=str(10**10))
    assert (reply.status, option in reply.json["detail"]) == (413, True)


def test_a_body_of_unstated_length_is_limited_too(small):
    assert small.call("/chains", iter([b"word " * 1000] * 5)).status == 413


def test_a_body_that_never_arrives_is_given_up_on(small):
    assert small.call("/chains", b"A", Content_Length="100").status == 408


@pytest.mark.parametrize(
    "headers", [{"Host": "rebound.example:8000"}, {"Host": "["}, {"Origin": "https://page.example"}, {"Origin": "null"}]
)
def test_a_web_page_is_refused(small, headers):
    assert small.call("/chains", NOTE, **headers).status == 403


def test_note_text_reaches_no_error_and_no_log():
    with Service("--pipeline", TROUBLE, "--max-characters=100") as service:
        replies = [
            service.call("/chains", f"raise {SECRET}"),
            service.call("/chains", SECRET * 11),
            service.call("/chains", json.dumps({"note": SECRET}), Content_Type="application/json"),
            service.call("/chains", f'{{"text": {SECRET}', Content_Type="application/json"),
            service.call("/chains", SECRET.encode() + b"\xff", Content_Type="text/plain; charset=utf-8"),
            service.call("/xmi", f"<{SECRET}></other>"),
            service.call(f"/delta?typesystem_bytes={SECRET}", SECRET),
            service.call("/delta?typesystem_bytes=99", f"<{SECRET}></other>"),
            service.call(f"/{SECRET}"),
        ]
        service.terminate()
        log = service.stdout.read()
    assert [reply.status for reply in replies] == [500, *[422] * 7, 404]
    assert "ValueError in process" in log
    assert SECRET not in log + b"".join(reply.body for reply in replies).decode()


def test_a_token_guards_all_but_health():
    with Service("--pipeline=sections", token=TOKEN) as service:
        assert service.call("/health").json == {"status": "ok"}
        assert service.call("/typesystem").status == 401
        assert service.call("/xmi", xmi_of(NOTE), Authorization="Bearer wröng").status == 401
        assert service.call("/xmi", xmi_of(NOTE), Authorization=f"Bearer {TOKEN}", Host="any.example").status == 200


@pytest.mark.parametrize(
    ("options", "token", "message"),
    [
        (["--host=0.0.0.0"], "", "needs a token"),
        (["--host="], "", "needs a token"),
        ([], "short", "16 or more"),
        (["--port=99999"], "", "cannot listen"),
        (["--set=resolver.treshold=1"], "", "Did you mean 'resolver.threshold'"),
    ],
)
def test_a_wrong_call_does_not_start(options, token, message):
    environment = ENVIRONMENT | {"CLINCOREF_TOKEN": token}
    result = subprocess.run(
        ["clincoref", "serve", *options], env=environment, capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, message in result.stderr) == (2, True)
