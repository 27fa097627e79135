"""A real one-node Slurm, which needs root and Debian's slurm-wlm, slurm-wlm-torque and munge."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.workflow import wait_until

# With a network and mounts of its own, it neither reaches nor overwrites a Slurm that is installed.
# The config must be in the default place, because Snakemake's executor drops SLURM_CONF.
ISOLATE = """
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # getaddrinfo wants an address beside 127.0.0.1
mount --bind "$0" /etc/slurm
echo ready
read -r
"""
SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=600
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@pytest.fixture(scope="module")
def slurm():
    """The words to put before a command, for it to run where this Slurm answers."""
    missing = [tool for tool in ("slurmctld", "munged", "qsub", "ip") if not shutil.which(tool)]
    if missing or os.geteuid():
        pytest.fail(f"Run as root, with the packages that .ci/run installs. Missing: {missing}")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # munged insists
        host = socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(SLURM_CONF.format(host=host, folder=folder))
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(secrets.token_bytes(128))

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = start("unshare", "--net", "--mount", "bash", "-ec", ISOLATE, folder, **pipes)
        assert holder.stdout.readline() == b"ready\n"
        inside = ["nsenter", f"--target={holder.pid}", "--net", "--mount", "--wd=."]

        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
        start(*inside, "munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        start(*inside, "slurmctld", "-D", "-c")
        start(*inside, "slurmd", "-D")
        sinfo = [*inside, "sinfo", "--noheader", "--format=%T"]
        wait_until(lambda: subprocess.run(sinfo, capture_output=True).stdout == b"idle\n", 60)
        stack.callback(subprocess.run, [*inside, "scancel", "--user=root"])
        yield inside
