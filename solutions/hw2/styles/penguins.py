"""Pipelines on a real table."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder.checks import style

from ..reference import standardize
from .steps import _scaled_knn, _vote_by_hand


@style("fit_species_model")
def picks_columns_inside_pipeline(table: pd.DataFrame, k: int) -> Pipeline:
    columns = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    rows = table[table[[*columns, "species"]].notna().all(axis=1)]
    model = make_pipeline(make_column_transformer((StandardScaler(), columns)), KNeighborsClassifier(k))
    return model.fit(rows[columns], rows.species)


@style("fit_species_model")
def fitted_on_arrays(table: pd.DataFrame, k: int) -> Pipeline:
    rows = table[["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g", "species"]].dropna()
    return _scaled_knn(k).fit(rows.iloc[:, :4].to_numpy(), rows["species"].to_numpy())


@style("fit_species_model")
def class_of_its_own(table: pd.DataFrame, k: int) -> Any:
    rows = table[["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g", "species"]].dropna()

    class Model:
        def predict(self, new: pd.DataFrame) -> list:
            A, B = standardize(rows.iloc[:, :4].to_numpy(), new.to_numpy())
            return list(_vote_by_hand(A, rows["species"].to_numpy(), B, k))

    return Model()


@style("fit_mass_model")
def mass_as_one_column_table(table: pd.DataFrame, k: int) -> Pipeline:
    rows = table[["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]].dropna()
    model = Pipeline([("scale", StandardScaler()), ("knn", KNeighborsRegressor(k, weights="distance"))])
    return model.fit(rows.drop(columns="body_mass_g"), rows[["body_mass_g"]])


@style("fit_mass_model")
def brute_force_on_arrays(table: pd.DataFrame, k: int) -> Pipeline:
    values = table[["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]].to_numpy()
    values = values[~np.isnan(values).any(axis=1)]
    regressor = KNeighborsRegressor(n_neighbors=k, weights="distance", algorithm="brute")
    return make_pipeline(StandardScaler(), regressor).fit(values[:, :3], values[:, 3])
