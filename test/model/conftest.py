import pytest
from support.series import cart

import hmmann_ros


@pytest.fixture(scope="package")
def model():
    y, u, _ = cart(0, 3000)
    return hmmann_ros.fit(y, given=u)
