import pytest

from auditor.claims import Parser


@pytest.fixture(scope="session")
def parser():
    return Parser()


@pytest.fixture(scope="session")
def claims(parser):
    """The claims of one caption, or those of some kinds."""

    def parse(caption, *kinds):
        return [claim for claim in parser.parse([caption])[0].claims if not kinds or claim.kind in kinds]

    return parse


@pytest.fixture(scope="session")
def said(claims):
    """The statements of a caption's checked claims, with "not" before a negated one."""

    def statements(caption, *kinds):
        found = [claim for claim in claims(caption, *kinds) if claim.kind != "context"]
        return [f"not {claim.statement}" if claim.negated else claim.statement for claim in found]

    return statements
