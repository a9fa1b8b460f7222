"""Files under Parquet's modular encryption."""

import base64
from pathlib import Path

from pyarrow.parquet import encryption

from samples.files import write


class UnwrappedKeys(encryption.KmsClient):  # type: ignore[misc]
    def wrap_key(self, key: bytes, master_key: str) -> bytes:
        return base64.b64encode(key)


def write_encrypted(file: Path, plaintext_footer: bool) -> Path:
    """Only an integer column is encrypted, so a reader that needs just the footer meets no encrypted page."""
    settings = encryption.EncryptionConfiguration(
        footer_key="footer", column_keys={"column": ["secret"]}, plaintext_footer=plaintext_footer
    )
    factory = encryption.CryptoFactory(lambda _: UnwrappedKeys())
    properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), settings)
    return write(file, {"open": ["a"], "secret": [1]}, encryption_properties=properties)
