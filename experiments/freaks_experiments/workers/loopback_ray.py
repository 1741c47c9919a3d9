"""A throwaway Ray cluster that reaches nothing but this machine's loopback, for tests and examples."""

import logging
import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from freaks_experiments.workers.ray_cluster import ClusterError, import_ray

_OBJECT_STORE_BYTES = 256 << 20


@contextmanager
def loopback_cluster(cpus: int = 2) -> Iterator[str]:
    """Starts a cluster, joins it and yields its address. Enter it before anything imports `ray`.

    Left alone, a Ray head asks cloud metadata services where it is, even with usage reports off, unless it finds
    ~/ray_bootstrap_config.yaml; and it listens on the machine's own address. So while the cluster runs, this
    process and its children have a scratch HOME and the settings below.
    """
    if "ray" in sys.modules:
        raise ClusterError("Ray reads its network settings on import: enter loopback_cluster() before importing ray")
    # Ray's sockets live here, and a socket's path may have only about a hundred characters.
    short_root = "/tmp" if os.name == "posix" else None
    with tempfile.TemporaryDirectory(prefix="ray", dir=short_root, ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        settings = {
            "HOME": home,
            "USERPROFILE": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps Ray on 127.0.0.1
            "RAY_worker_niceness": "0",  # at Ray's default, any busy process starves the workers
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
        with patch.dict(os.environ, settings):
            ray = import_ray()
            try:
                context = ray.init(
                    address="local",
                    num_cpus=cpus,
                    resources={"TPU": 0},  # Ray asks a metadata service about any TPU that it finds
                    include_dashboard=False,
                    object_store_memory=_OBJECT_STORE_BYTES,
                    logging_level=logging.ERROR,
                    _node_ip_address="127.0.0.1",
                    _temp_dir=home,
                )
                yield context.address_info["gcs_address"]
            finally:
                ray.shutdown()
