use super::*;

const CREDENTIALS: &str = "[default]\naws_access_key_id = default\naws_secret_access_key = s\n\
    [work]\nAWS_ACCESS_KEY_ID=work\naws_secret_access_key=s\naws_session_token=work\n";
const CONFIG: &str = "[profile work]\nregion = eu-north-1\ns3 =\n  max_queue_size = 9\n\
    [profile portal]\nsso_session = company\n";

/// Each is `name=value` pairs between spaces.
fn resolved(provider: Provider, options: &str, variables: &str) -> Result<Settings, String> {
    let pairs = |text: &str| {
        let pairs = text.split_whitespace().filter_map(|pair| pair.split_once('='));
        Vec::from_iter(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())))
    };
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join(".aws")).unwrap();
    std::fs::write(home.path().join(".aws/credentials"), CREDENTIALS).unwrap();
    std::fs::write(home.path().join(".aws/config"), CONFIG).unwrap();
    let home = ("HOME".into(), home.path().to_str().unwrap().into());
    let environment = [home].into_iter().chain(pairs(variables)).collect();
    let options = StoreOptions { settings: pairs(options), ..StoreOptions::default() };
    resolve(provider, &options, &environment, false).map_err(|e| e.spelt(|_| "X".into()))
}

#[test]
fn credentials_come_whole_from_the_first_source_that_has_any() {
    let keys = "AWS_ACCESS_KEY_ID=variable AWS_SECRET_ACCESS_KEY=s AWS_SESSION_TOKEN=variable";
    for (options, variables, key, token) in [
        ("", "", "default", None),
        ("", "AWS_PROFILE=work", "work", Some("work")),
        ("", "AWS_PROFILE=work AWS_ACCESS_KEY_ID=", "work", Some("work")),
        ("", "AWS_PROFILE=work AWS_ACCESS_KEY_ID=variable", "variable", None),
        ("", "AWS_PROFILE=portal AWS_ACCESS_KEY_ID=variable", "variable", None),
        ("profile=work", keys, "work", Some("work")),
        ("access_key_id=option secret_access_key=s", keys, "option", None),
    ] {
        let settings = resolved(Provider::S3, options, variables).unwrap();
        assert_eq!((settings.get("access_key_id"), settings.get("token")), (Some(key), token));
    }
}

#[test]
fn an_earlier_source_wins_however_each_spells_a_setting() {
    let get = |options, variables, name| {
        resolved(Provider::S3, options, variables).unwrap().get(name).unwrap().to_owned()
    };
    assert_eq!(get("", "AWS_PROFILE=work", "region"), "eu-north-1");
    assert_eq!(get("", "AWS_PROFILE=work AWS_DEFAULT_REGION=a", "region"), "a");
    assert_eq!(get("", "AWS_REGION=a AWS_DEFAULT_REGION=b", "region"), "a");
    assert_eq!(
        get("", "AWS_ENDPOINT_URL=http://a AWS_ENDPOINT_URL_S3=http://b", "endpoint"),
        "http://b"
    );
    assert_eq!(get("Endpoint_URL=http://a", "AWS_ENDPOINT_URL_S3=b", "endpoint"), "http://a");
}

#[test]
fn instance_metadata_is_not_asked_where_it_is_disabled() {
    let disabled = "HOME=/nowhere AWS_EC2_METADATA_DISABLED=True";
    for incomplete in ["", "AWS_ROLE_ARN=a", "AWS_CONTAINER_CREDENTIALS_FULL_URI=a"] {
        let refusal = resolved(Provider::S3, "", &format!("{disabled} {incomplete}")).err();
        assert!(refusal.unwrap().contains("no credentials"));
    }
    let role = format!("{disabled} AWS_ROLE_ARN=a AWS_WEB_IDENTITY_TOKEN_FILE=b");
    assert!(resolved(Provider::S3, "", &role).is_ok());
    assert!(resolved(Provider::S3, "skip_signature=true", disabled).is_ok());
    assert!(!resolved(Provider::S3, "", "HOME=/nowhere").unwrap().has_credentials());
}

#[test]
fn what_cannot_be_used_is_named() {
    for (options, variables, cause) in [
        ("", "AWS_PROFILE=other", "no profile \"other\""),
        ("", "AWS_PROFILE=portal", "export-credentials"),
        ("", "AWS_ENDPOINT_URL=127.0.0.1:9", "https://"),
        ("", "AWS_REGION=é", "AWS_REGION"),
        ("regoin=a", "", "\"regoin\""),
    ] {
        assert!(resolved(Provider::S3, options, variables).err().unwrap().contains(cause));
    }
}

#[test]
fn a_connection_string_gives_the_account_the_key_and_the_endpoint() {
    let string = "AZURE_STORAGE_CONNECTION_STRING=AccountName=me;AccountKey=a+b==;EndpointSuffix=x";
    let settings = resolved(Provider::Azure, "aws_region=unused", string).unwrap();
    let found = ["account_name", "account_key", "endpoint"].map(|name| settings.get(name).unwrap());
    assert_eq!(found, ["me", "a+b==", "https://me.blob.x"]);
    assert_eq!(settings.secrets(), ["a+b=="]);
}
