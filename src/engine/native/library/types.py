"""`types`."""

from .generators import Generator

GeneratorType = Generator
