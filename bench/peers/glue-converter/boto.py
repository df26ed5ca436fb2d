"""boto3, used as awswrangler uses it (batches in turn) or with a thread for each batch."""

import json
from concurrent.futures import ThreadPoolExecutor

import boto3
from botocore.config import Config

NAMES = {"DatabaseName": "bench", "TableName": "events"}


def client(service):
    return boto3.client(service, config=Config(max_pool_connections=32))


def get_table(glue):
    return glue.get_table(DatabaseName="bench", Name="events")["Table"]


def in_batches(args, items, size, send):
    batches = [items[at : at + size] for at in range(0, len(items), size)]
    with ThreadPoolExecutor(args["threads"]) as pool:
        for reply in pool.map(send, batches):
            codes = {error["ErrorDetail"]["ErrorCode"] for error in reply.get("Errors", [])}
            assert codes <= {"AlreadyExistsException"}, codes


def create(glue, args, partitions):
    storage = get_table(glue)["StorageDescriptor"]
    if not args["withColumns"]:
        del storage["Columns"]
    inputs = [
        {"Values": values, "StorageDescriptor": {**storage, "Location": location}}
        for values, location in partitions
    ]
    send = lambda batch: glue.batch_create_partition(**NAMES, PartitionInputList=batch)
    in_batches(args, inputs, 100, send)


def register(args, timed):
    with open(args["file"]) as file:
        partitions = [(list(p["values"].values()), p["location"]) for p in json.load(file)]
    glue = client("glue")
    with timed():
        create(glue, args, partitions)


def discover(args, timed):
    glue, s3 = client("glue"), client("s3")
    with timed():
        location = get_table(glue)["StorageDescriptor"]["Location"]
        bucket, prefix = location.removeprefix("s3://").split("/", 1)
        pages = s3.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        keys = (item["Key"].removeprefix(prefix) for page in pages for item in page["Contents"])
        folders = {key.rsplit("/", 1)[0] for key in keys}
        values_of = lambda folder: [part.split("=")[1] for part in folder.split("/")]
        create(glue, args, [(values_of(folder), f"{location}{folder}/") for folder in folders])


def add_column(args, timed):
    glue = client("glue")
    with timed():
        table = get_table(glue)
        version = table.pop("VersionId")
        columns = table["StorageDescriptor"]["Columns"]
        columns.append({"Name": "added", "Type": "string"})
        glue.update_table(DatabaseName="bench", TableInput=table, VersionId=version)
        pages = glue.get_paginator("get_partitions").paginate(**NAMES, ExcludeColumnSchema=True)
        entries = []
        for partition in (partition for page in pages for partition in page["Partitions"]):
            partition["StorageDescriptor"]["Columns"] = columns
            entries.append({"PartitionValueList": partition["Values"], "PartitionInput": partition})
        send = lambda batch: glue.batch_update_partition(**NAMES, Entries=batch)
        in_batches(args, entries, 100, send)


def create_tables(args, timed):
    """The calls alone: the definitions are ready-made."""
    with open(args["file"]) as file:
        inputs = json.load(file)
    glue = client("glue")

    def replace(table):
        try:
            glue.delete_table(DatabaseName="bench", Name=table["TableInput"]["Name"])
        except glue.exceptions.EntityNotFoundException:
            pass
        glue.create_table(**table)

    with timed(), ThreadPoolExecutor(args["threads"]) as pool:
        list(pool.map(replace, inputs))
