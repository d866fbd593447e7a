"""What every analysis reads: parameters in row blocks, and each unit's outcome, lot and time."""

from yieldminer_algorithms.data.blocks import Block, Blocks, MemoryBlocks, add
from yieldminer_algorithms.data.dataset import Dataset, Parameter
from yieldminer_algorithms.data.units import Labels, Outcome, Units

__all__ = ["Block", "Blocks", "Dataset", "Labels", "MemoryBlocks", "Outcome", "Parameter", "Units", "add"]
