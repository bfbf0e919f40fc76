"""The second stage: trains the model that the settings name, and scores it."""

import hydra
import pandas as pd
from omegaconf import OmegaConf
from sklearn.model_selection import train_test_split

from schema import Settings


@hydra.main(version_base=None, config_path="conf", config_name="config")
def main(config):
    settings = Settings.model_validate(OmegaConf.to_container(config, resolve=True))
    table = pd.read_csv(settings.paths.features)
    X, y = table.drop(columns=settings.features.label), table[settings.features.label]
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=settings.split.test_size, random_state=settings.split.seed
    )
    model = hydra.utils.instantiate(config.model).fit(X_train, y_train)
    print(f"Accuracy: {model.score(X_test, y_test):.2f}")


if __name__ == "__main__":
    main()
