#!/usr/bin/env bash
# Installs the wheels that lie beside this script, on a system with no compiler, and does the main job.
set -euo pipefail
cd "$(dirname "$0")"
if command -v cc; then exit 1; fi

python3 -m venv environment
source environment/bin/activate
pip install --quiet --no-index ./*.whl
python use_wheel.py

python - <<'END'
import numpy as np
from texwarp import io

x, y, z = np.indices((40, 40, 20))
io.write("ramp.nii.gz", io.Scan.from_affine(np.float32(x + 2 * y + 4 * z), np.diag([1, 1, 2, 1])))
END
texwarp resample -i ramp.nii.gz -o fine.nrrd --spacing 1 --preview fine.png
python - <<'END'
from texwarp import io

fine = io.read("fine.nrrd").array
assert fine.shape == (40, 40, 40)
# Slice 20 lies at the old index 9.75.
assert abs(fine[10, 15, 20] - (10 + 2 * 15 + 4 * 9.75)) < 1e-3
END
texwarp demo
