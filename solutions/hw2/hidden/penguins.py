"""Pipelines on a real table."""

from autograder.checks import Answer, agrees, check

from ..inputs import MEASUREMENTS, new_penguins, penguin_table


@check(weight=2)
def species_of_new_penguins(fit_species_model: Answer) -> None:
    """the model scales new penguins and takes an equal vote of k neighbours"""
    model = fit_species_model.result_of(penguin_table(2214, 30), 3)
    agrees(model.attribute("predict"), new_penguins(100, 4))


@check()
def species_despite_gaps(fit_species_model: Answer) -> None:
    """only the rows that lack a feature or the species are left out"""
    model = fit_species_model.result_of(
        penguin_table(2301, 42, ("sex", "island", "species", *MEASUREMENTS)), 1
    )
    agrees(model.attribute("predict"), new_penguins(100, 4))


@check(weight=2)
def mass_of_new_penguins(fit_mass_model: Answer) -> None:
    """the model scales new penguins and weights k neighbours by 1 / distance"""
    model = fit_mass_model.result_of(penguin_table(1, 20), 4)
    agrees(model.attribute("predict"), new_penguins(100, 3))


@check()
def mass_despite_gaps(fit_mass_model: Answer) -> None:
    """only the rows that lack a feature or the mass are left out"""
    model = fit_mass_model.result_of(penguin_table(2, 42, ("sex", "island", "species", *MEASUREMENTS)), 2)
    agrees(model.attribute("predict"), new_penguins(100, 3))
