from tests.github.fake import github  # noqa: F401
