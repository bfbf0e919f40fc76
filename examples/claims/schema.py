from pathlib import Path

from pydantic import BaseModel, Field


class Paths(BaseModel):
    claims: Path
    features: Path


class Features(BaseModel):
    label: str
    inputs: list[str]
    provider_rate: bool = False


class Split(BaseModel):
    test_size: float = Field(0.2, gt=0, lt=1)
    seed: int = 0


class Settings(BaseModel):
    paths: Paths
    features: Features
    split: Split = Field(default_factory=Split)
