"""SeaweedFS as an S3 store that demands a key."""

import json
import os
from pathlib import Path

from pyarrow.fs import S3FileSystem

from servers.broker import PASSWORD
from servers.process import HOST, TOOLS, Server, free_port

ACCESS_KEY = "key-of-this-test"


class SeaweedFs(Server):
    def __init__(self, folder: Path, domain: str) -> None:
        """A bucket is also served as `BUCKET.DOMAIN`."""
        port = free_port()
        flags = ["-dir=.", f"-ip={HOST}", "-master.telemetry=false", "-master.peers=none", "-volume.max=32"]
        flags += ["-master.volumeSizeLimitMB=16", "-volume.minFreeSpace=1MiB", "-s3", "-s3.config=keys.json"]
        flags += [f"-s3.port={port}", f"-s3.domainName={domain}", "-s3.port.iceberg=0"]
        flags += [f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")]
        flags += [f"-{part}.port.grpc={free_port()}" for part in ("master", "volume", "filer", "s3")]
        flags += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        super().__init__([TOOLS / "servers/bin/weed", "server", *flags], folder, port)
        self.url = f"http://{self.address}"
        user = {
            "name": "plant",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": PASSWORD}],
            "actions": ["Admin"],
        }
        (folder / "keys.json").write_text(json.dumps({"identities": [user]}))

    def client(self) -> S3FileSystem:
        # Or Amazon's library could look for a cloud's metadata service.
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        return S3FileSystem(
            access_key=ACCESS_KEY,
            secret_key=PASSWORD,
            region="us-east-1",
            endpoint_override=self.url,
            allow_bucket_creation=True,
        )
