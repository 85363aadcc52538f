"""Resolve a Parquet table of notes with Spark: spark-submit examples/spark_job.py NOTES RESULTS"""

import sys

from pyspark.sql import SparkSession

from clincoref.serving.spark import annotate

source, target = sys.argv[1:]
with SparkSession.builder.appName("clincoref").getOrCreate() as spark:
    notes = spark.read.parquet(source).repartition(8 * spark.sparkContext.defaultParallelism)
    annotate(notes, text="text", id="id").drop("text").write.parquet(target)
