import re
import shutil

import pytest
from support.doc_commands import run_shell, shell_blocks


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_tutorial_runs_and_c_agrees_with_predict(tmp_path):
    *blocks, compare = shell_blocks("docs/tutorial.md")
    cheaply = " --seeds 2 --cores 1 --algorithm Linear --algorithm Mean"
    output = run_shell([*blocks, compare.strip() + cheaply], tmp_path)

    from_predict = float(re.search(r"^standard,.*,(.+)$", output, re.MULTILINE)[1])
    assert float(re.search(r"(\S+) MPa", output)[1]) == pytest.approx(from_predict, abs=1e-6)
    own, linear = (
        float(re.search(rf"  {n} +(\S+)", output)[1]) for n in ("CompactRBF", "linear fit")
    )
    assert own < 0.75 * linear
    assert (tmp_path / "concrete.png").exists()
    results = tmp_path / "study/results/comparison"
    assert (results / "recommendation.md").read_text().strip() in output
    assert "Linear" in (results / "report.html").read_text()
