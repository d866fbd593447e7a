"""The engines that run a step: this machine, or Spark."""

from typing import Literal

Engine = Literal["local", "spark"]
