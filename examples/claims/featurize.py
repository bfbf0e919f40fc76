"""The first stage: turns claims into a table of features."""

import hydra
import pandas as pd
from omegaconf import OmegaConf

from schema import Settings


@hydra.main(version_base=None, config_path="conf", config_name="config")
def main(config):
    settings = Settings.model_validate(OmegaConf.to_container(config, resolve=True))
    label = settings.features.label
    claims = pd.read_csv(settings.paths.claims)
    table = claims[[*settings.features.inputs, label]].copy()
    if settings.features.provider_rate:
        table["provider_rate"] = claims.groupby("provider")[label].transform("mean")
    table.to_csv(settings.paths.features, index=False)


if __name__ == "__main__":
    main()
