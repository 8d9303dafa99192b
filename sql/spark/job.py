"""The heavy step of skillmend analyze, run by spark-submit: job.py PLAN.json.

It reads the lakes, runs the SQL files beside it, and leaves one folder of Parquet files
for each of the plan's outputs in the plan's local folder.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TypedDict

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructType


class Table(TypedDict):
    name: str
    folder: str
    schema: str
    key: list[str] | None
    dated: bool
    distant: bool


class Plan(TypedDict):
    lakes: list[str]
    tables: list[Table]
    first_day: str
    last_day: str
    aliases: dict[str, str] | None
    skill_keys: list[str] | None
    context_keys: list[str] | None
    outputs: dict[str, str]
    scratch: str
    local: str


# In the order of their dependencies.
VIEWS = ["signals", "step_verdicts", "span_runs", "skill_spans", "run_traces", "marked_spans", "trace_contexts", "trace_tools"]


class Address:
    """A place in any file system that Spark's Hadoop libraries know."""

    def __init__(self, spark: SparkSession, text: str) -> None:
        self.path_of = spark._jvm.org.apache.hadoop.fs.Path
        self.path = self.path_of(text)
        self.files = self.path.getFileSystem(spark._jsc.hadoopConfiguration())

    def exists(self) -> bool:
        return self.files.exists(self.path)

    def download(self, folder: str) -> None:
        self.files.copyToLocalFile(False, self.path, self.path_of("file://" + folder), True)

    def remove(self) -> None:
        self.files.delete(self.path, True)


def read_table(spark: SparkSession, plan: Plan, table: Table) -> DataFrame:
    """Reads a table of all lakes. Of rows with one key, that of the first lake counts."""
    schema = table["schema"] + (", date date" if table["dated"] else "")
    folders = [f"{lake}/{table['folder']}" for lake in plan["lakes"]]
    folders = [folder for folder in folders if Address(spark, folder).exists()]
    rows = spark.read.schema(schema).parquet().withColumn("lake", F.lit(0))
    for number, folder in enumerate(folders):
        rows = rows.union(read_folder(spark, folder, schema).withColumn("lake", F.lit(number)))
    if table["dated"]:
        near = F.col("date").isNull() | F.col("date").between(plan["first_day"], plan["last_day"])
        rows = rows.where(~near if table["distant"] else near)
    if len(folders) > 1 and table["key"]:
        # With attribute_keys in the key, Spark drops the spans that name no skill before it shuffles.
        key = table["key"] + [column for column in ["attribute_keys"] if column in rows.columns]
        rows = rows.withColumn("lake", F.row_number().over(Window.partitionBy(*key).orderBy("lake"))).where("lake = 1")
    return rows.drop("lake")


def read_folder(spark: SparkSession, folder: str, schema: StructType | str) -> DataFrame:
    return spark.read.schema(schema).option("__globPaths__", False).parquet(folder)


def save(spark: SparkSession, rows: DataFrame, folder: str, partitions: list[str]) -> DataFrame:
    """Runs a step once. Files, unlike a cache, outlive a lost executor and keep later plans short."""
    rows.write.partitionBy(*partitions).option("compression", "zstd").parquet(folder)
    return read_folder(spark, folder, rows.schema)


def run(spark: SparkSession, plan: Plan) -> None:
    for lake in plan["lakes"]:
        if not Address(spark, lake).exists():
            raise FileNotFoundError(f"lake {lake} does not exist")
    for table in plan["tables"]:
        read_table(spark, plan, table).createOrReplaceTempView(table["name"])
    aliases = [F.struct(F.lit(alias), F.lit(name)) for alias, name in (plan["aliases"] or {"": ""}).items()]
    spark.range(1).select(F.inline(F.array(*aliases))).toDF("alias", "skill_name").createOrReplaceTempView("skill_aliases")
    keys = {name: F.array(*map(F.lit, plan[name] or [""])) for name in ("skill_keys", "context_keys")}
    scratch = plan["scratch"]
    try:
        for name in VIEWS:
            rows = spark.sql(Path(__file__).with_name(name + ".sql").read_text(encoding="utf-8"), args=keys)
            save(spark, rows, f"{scratch}/{name}", ["kind"] if name == "signals" else []).createOrReplaceTempView(name)
        for output, name in plan["outputs"].items():
            if name not in VIEWS:
                save(spark, spark.table(name), f"{scratch}/{name}", [])
            Address(spark, f"{scratch}/{name}").download(f"{plan['local']}/{output}")
    finally:
        Address(spark, scratch).remove()


def main() -> int:
    plan: Plan = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    spark = (
        SparkSession.builder.appName("skillmend analyze")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        .config("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED")
        .config("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
        # What passes through the scratch folder is unredacted telemetry.
        .config("spark.hadoop.fs.permissions.umask-mode", "007")
        .getOrCreate()
    )
    try:
        run(spark, plan)
    except Exception as error:
        # skillmend shows this line, as the cause would be lost among Spark's logs and stack traces.
        lines = [line for line in str(error).splitlines() if not line.startswith("\t")]
        print("failed:", " ".join(lines)[:2000])
        return 1
    finally:
        spark.stop()
    return 0


if __name__ == "__main__":
    sys.exit(main())
