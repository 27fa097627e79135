"""Start the process from which local jobs fork: see ../scripts/warm_start.py."""

import atexit
import socket
import subprocess
import tempfile


def start_warm_process():
    """On Linux only, where a process may fork after loading numerical libraries."""
    same_python = workflow.local_exec and not workflow.deployment_settings.deployment_method
    path_fits = len(os.fsencode(tempfile.gettempdir())) < 80  # a socket's path has 107 bytes
    if not (sys.platform == "linux" and same_python and path_fits):
        return
    address = os.path.join(tempfile.mkdtemp(prefix="rbfgrow-"), "socket")  # private to the user
    with socket.create_server(address, family=socket.AF_UNIX, backlog=1024) as listener:
        descriptor = listener.fileno()
        process = subprocess.Popen(
            [*STEP, "--serve", str(descriptor)], stdin=subprocess.PIPE, pass_fds=[descriptor]
        )
    os.environ["RBFGROW_WARM_SOCKET"] = address
    atexit.register(process.communicate)
