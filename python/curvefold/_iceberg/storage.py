"""A table's locations and storage settings, as the engine takes them."""

from pyiceberg.table import Table

_AWS = {
    "region": "aws_region",
    "access-key-id": "aws_access_key_id",
    "secret-access-key": "aws_secret_access_key",
    "session-token": "aws_session_token",
    "profile-name": "aws_profile",
}
# Of two for one setting, the later wins.
_SETTINGS = {f"{kind}.{name}": ours for kind in ("client", "s3") for name, ours in _AWS.items()} | {
    "s3.endpoint": "aws_endpoint_url",
    "s3.anonymous": "aws_skip_signature",
    "s3.proxy-uri": "aws_proxy_url",
    "s3.server-side-encryption": "aws_server_side_encryption",
    "s3.sse-kms-key-id": "aws_sse_kms_key_id",
    "adls.connection-string": "azure_storage_connection_string",
    "adls.account-name": "azure_storage_account_name",
    "adls.account-key": "azure_storage_account_key",
    "adls.sas-token": "azure_storage_sas_token",
    "adls.token": "azure_storage_token",
    "adls.tenant-id": "azure_tenant_id",
    "adls.client-id": "azure_client_id",
    "adls.client-secret": "azure_client_secret",
    "gcs.oauth2.token": "google_bearer_token",
    "gcs.service.host": "google_base_url",
}
_WITHOUT_KEYS = ("s3.signer", "s3.role-arn", "client.role-arn")


def settings(table: Table, has_own: bool) -> dict[str, str]:
    """`has_own` is whether the user gave settings too."""
    theirs = {name: str(value) for name, value in table.io.properties.items() if value is not None}
    is_in_s3 = table.location().startswith("s3")
    for name in _WITHOUT_KEYS:
        if name in theirs and is_in_s3 and not has_own:
            raise ValueError(f"the table's storage uses {name}; give keys in `storage_options`")
    ours = {_SETTINGS[name]: theirs[name] for name in _SETTINGS if name in theirs}
    if authority := theirs.get("adls.blob-storage-authority", "").lstrip("."):
        scheme, account = (
            theirs.get("adls.blob-storage-scheme", "https"),
            theirs.get("adls.account-name"),
        )
        is_suffix = theirs["adls.blob-storage-authority"].startswith(".")
        host = f"{account}.{authority}" if is_suffix else f"{authority}/{account}"
        ours["azure_storage_endpoint"] = f"{scheme}://{host}"
    return ours


def path(location: str) -> str:
    """Iceberg's locations look like URIs, but nothing in them is escaped."""
    if location.startswith("file:"):
        return location.removeprefix("file:").removeprefix("//")
    return location.replace("s3n://", "s3://", 1)
