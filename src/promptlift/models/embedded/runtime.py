"""OpenVINO, imported without the usage report that its import would send."""

import sys

sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino_genai as genai  # noqa: E402

__all__ = ["genai", "ov"]
