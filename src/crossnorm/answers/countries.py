"""What each country and its people are called."""

import csv
from functools import cache

import regex
from babel import Locale

from crossnorm.answers.languages import languages
from crossnorm.resources import resource

# Codes that Unicode CLDR lists beside the countries: unions, placeholders and test values.
_NOT_COUNTRIES = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}


@cache
def country_names() -> dict[str, tuple[str, ...]]:
    """Names and demonyms in every language of the reader, by ISO code. English name first."""
    english = Locale("en").territories
    codes = [code for code in map(str, english) if code.isalpha() and code not in _NOT_COUNTRIES]
    names = {code: [english[code]] for code in codes}
    for language_code, language in languages().items():
        for locale in language.get("locales", [language_code]):
            territories = Locale.parse(locale).territories
            for code in filter(territories.__contains__, codes):
                name = territories[code]
                rules = language.get("demonyms", ())
                names[code] += [name, *(regex.sub(old, new, name, count=1) for old, new in rules)]
    with resource("answers/other_country_names.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            names[row["country"]] += row["names"].split("|")
    return {code: tuple(dict.fromkeys(found)) for code, found in names.items()}
