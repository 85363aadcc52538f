import os
import sys
from pathlib import Path

import pytest

import clincoref
from support import EXAMPLES, REPOSITORY, chains_in, load_strictly, write

pytestmark = pytest.mark.java


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    pyspark = pytest.importorskip("pyspark")
    from pyspark.sql import SparkSession

    scratch = tmp_path_factory.mktemp("spark")
    # A local cluster keeps its executors' logs in its home, which should not be the installed package.
    for part in ("bin", "jars", "python"):
        (scratch / part).symlink_to(Path(pyspark.__file__).parent / part)
    environment = {
        "SPARK_HOME": str(scratch),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": os.pathsep.join([str(REPOSITORY / "tests"), *filter(None, [os.environ.get("PYTHONPATH")])]),
    }
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "180s",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
            yield session


def frame(spark, rows, schema):
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, 4), schema)


def test_two_executors_give_the_bytes_that_run_gives(spark, tmp_path):
    from clincoref.serving.spark import annotate

    texts = [path.read_text() for path in sorted(EXAMPLES.glob("*.txt"))]
    notes = {f"n{n}": texts[n % 2][3 * n :] for n in range(12)}
    clincoref.run(write(tmp_path / "in", {f"{name}.txt": text for name, text in notes.items()}), tmp_path / "out")
    table = frame(spark, [*notes.items(), ("null", None)], "id string, body string")
    rows = {row.id: row for row in annotate(table, text="body", id="id").collect()}
    assert len(spark.sparkContext._jsc.statusTracker().getExecutorInfos()) == 3  # the driver is listed too
    assert (rows.pop("null").error, rows.keys()) == ("the note is null", notes.keys())
    for name, row in rows.items():
        expected = (tmp_path / f"out/{name}.txt.xmi").read_bytes()
        assert (bytes(row.xmi), row.error, row.body) == (expected, None, notes[name])
        assert [[mention.text for mention in chain] for chain in row.chains] == chains_in(load_strictly(expected))


def test_xmi_goes_in_too_and_a_bad_note_fails_alone(spark, tmp_path):
    from clincoref.serving.spark import annotate
    from support import xmi

    piper = write(tmp_path, {"p.piper": "add plugins.Fragile\nadd sections"}) / "p.piper"
    notes = [(1, xmi("Fine.")), (2, xmi("crash Zebulon")), (3, xmi("Zebulon")[:-30]), (4, xmi("Fine."))]
    rows = annotate(frame(spark, notes, "id int, xmi binary"), xmi="xmi", pipeline=piper).collect()
    assert [row.error and row.error[:19] for row in rows] == [None, "the worker process ", "not well-formed XML", None]
    assert bytes(rows[3].xmi) == clincoref.load(piper).process_xmi(xmi("Fine."))[0]


def test_a_wrong_call_fails_on_the_driver(spark):
    from clincoref.serving.spark import annotate

    with pytest.raises(clincoref.SetupError, match="Did you mean 'body'"):
        annotate(frame(spark, [("",)], "body string"), text="bdy")
