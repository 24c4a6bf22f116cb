"""Stores on 127.0.0.1: moto for S3, Azurite for Azure, and a web server. Each is behind a proxy."""

import base64
import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import boto3
import pytest
from azure.storage.blob import ContainerClient
from helpers import ROOT, missing

sys.path.insert(0, str(ROOT / "bench/tables"))
from proxy import Proxy, Reply

AZURE_KEY = base64.b64encode(b"hush-hush-key").decode()


@contextmanager
def server(command, **options):
    """`command` takes a free port, and so does the body."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, str(port)], **quiet, **options) as process:
        try:
            while process.poll() is None and not is_listening(port):
                time.sleep(0.1)
            assert process.poll() is None, f"{command} did not start"
            yield port
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def moto():
    with server([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p"]) as port:
        yield port


@pytest.fixture(scope="session")
def azurite():
    program = ROOT / "target/azurite/node_modules/.bin/azurite-blob"
    if not program.exists():
        missing("run: npm install --prefix target/azurite azurite")
    flags = "--inMemoryPersistence --disableTelemetry --skipApiVersionCheck --blobHost 127.0.0.1"
    accounts = os.environ | {"AZURITE_ACCOUNTS": f"tester:{AZURE_KEY}"}
    with server([program, *flags.split(), "--blobPort"], env=accounts) as port:
        yield port


class S3:
    def __init__(self, port, proxy):
        self.proxy, self.bucket = proxy, uuid.uuid4().hex
        self.url = f"s3://{self.bucket}"
        self.client = boto3.client(
            "s3", endpoint_url=f"http://127.0.0.1:{port}", region_name="us-east-1"
        )
        self.client.create_bucket(Bucket=self.bucket)

    def put(self, key, data, **more):
        self.client.put_object(Bucket=self.bucket, Key=key, Body=data, **more)

    def get(self, key):
        return self.client.get_object(Bucket=self.bucket, Key=key)["Body"].read()

    def names(self, prefix=""):
        pages = self.client.get_paginator("list_objects_v2")
        pages = pages.paginate(Bucket=self.bucket, Prefix=prefix)
        return [one["Key"] for page in pages for one in page.get("Contents", [])]

    def open_uploads(self):
        return self.client.list_multipart_uploads(Bucket=self.bucket).get("Uploads", [])


class Azure:
    def __init__(self, port, proxy):
        self.proxy, self.bucket = proxy, uuid.uuid4().hex
        self.url = f"az://{self.bucket}"
        self.client = ContainerClient.from_connection_string(connection(port), self.bucket)
        self.client.create_container()

    def put(self, key, data):
        self.client.upload_blob(key, data, overwrite=True)

    def get(self, key):
        return self.client.download_blob(key).readall()

    def names(self, prefix=""):
        return list(self.client.list_blob_names(name_starts_with=prefix))


def connection(port):
    endpoint = f"http://127.0.0.1:{port}/tester"
    return f"AccountName=tester;AccountKey={AZURE_KEY};BlobEndpoint={endpoint}"


@pytest.fixture
def s3(moto, monkeypatch):
    with Proxy(moto) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.url)
        yield S3(moto, proxy)


@pytest.fixture
def azure(azurite, monkeypatch):
    with Proxy(azurite) as proxy:
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", connection(proxy.port))
        yield Azure(azurite, proxy)


@pytest.fixture
def web():
    """Serves the current folder as the simplest servers do, with no ranges and no tags."""
    with Proxy(0) as proxy:
        proxy.meddle = lambda request: Reply(200, Path(request.path[1:]).read_bytes())
        yield proxy
