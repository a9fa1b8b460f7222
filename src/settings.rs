//! The `schema_profile.*` settings.

use std::ffi::CString;

use pgrx::{GucContext, GucFlags, GucRegistry, GucSetting};
use schema_profile_core::error::Error;
use schema_profile_core::source::{Host, RemoteSettings, Rights};

use crate::pg::{datum, report, syscache};

static ALLOWED_PATHS: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static MAX_THREADS: GucSetting<i32> = GucSetting::<i32>::new(8);
static MEMORY_LIMIT_KB: GucSetting<i32> = GucSetting::<i32>::new(1 << 20);
static S3_ENDPOINT: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static S3_REGION: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static S3_INSTANCE_ROLE: GucSetting<bool> = GucSetting::<bool>::new(false);
static AZURE_INSTANCE_ROLE: GucSetting<bool> = GucSetting::<bool>::new(false);
static GCS_INSTANCE_ROLE: GucSetting<bool> = GucSetting::<bool>::new(false);
static NOTIFY: GucSetting<bool> = GucSetting::<bool>::new(true);
static BATCH_RUN_NUM: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static JOB_ID: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static STEP_ID: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);

pub fn define() {
    // Text, since an integer setting cannot hold a bigint.
    for (name, setting) in [
        (c"schema_profile.batch_run_num", &BATCH_RUN_NUM),
        (c"schema_profile.job_id", &JOB_ID),
        (c"schema_profile.step_id", &STEP_ID),
    ] {
        let purpose = c"Part of the ELTMaestro run that new versions are credited to.";
        GucRegistry::define_string_guc(
            name,
            purpose,
            c"A whole number.",
            setting,
            GucContext::Userset,
            GucFlags::default(),
        );
    }
    GucRegistry::define_string_guc(
        c"schema_profile.allowed_paths",
        c"Folders and prefixes in buckets that may be read without further privileges.",
        c"A comma-separated list of absolute paths and URLs.",
        &ALLOWED_PATHS,
        GucContext::Suset,
        GucFlags::default(),
    );
    GucRegistry::define_int_guc(
        c"schema_profile.max_threads",
        c"The most threads that one call may read with.",
        c"A call uses one for each core, all of them for a bucket, or as many as its option \"threads\" says, up to this number.",
        &MAX_THREADS,
        1,
        256,
        GucContext::Suset,
        GucFlags::default(),
    );
    GucRegistry::define_int_guc(
        c"schema_profile.memory_limit",
        c"The memory that one call's threads share for what they read.",
        c"A page that does not fit is an error.",
        &MEMORY_LIMIT_KB,
        1024,
        i32::MAX,
        GucContext::Suset,
        GucFlags::UNIT_KB,
    );
    GucRegistry::define_bool_guc(
        c"schema_profile.notify",
        c"Whether a version with changes sends NOTIFY schema_profile_drift.",
        c"A transaction that has sent one cannot be prepared.",
        &NOTIFY,
        GucContext::Userset,
        GucFlags::default(),
    );
    define_remote();
    syscache::reserve_setting_prefix(c"schema_profile");
}

fn define_remote() {
    for (name, purpose, default, setting) in [
        (
            c"schema_profile.s3_endpoint",
            c"The URL of the S3 server.",
            c"Empty means AWS_ENDPOINT_URL, or AWS.",
            &S3_ENDPOINT,
        ),
        (
            c"schema_profile.s3_region",
            c"The region of S3 buckets.",
            c"Empty means AWS_REGION, the AWS profile's, or us-east-1.",
            &S3_REGION,
        ),
    ] {
        GucRegistry::define_string_guc(name, purpose, default, setting, GucContext::Suset, GucFlags::default());
    }
    for (name, purpose, setting) in [
        (
            c"schema_profile.s3_instance_role",
            c"Whether a server without S3 keys uses its instance's or container's role.",
            &S3_INSTANCE_ROLE,
        ),
        (
            c"schema_profile.azure_instance_role",
            c"Whether a server without Azure keys uses its managed identity.",
            &AZURE_INSTANCE_ROLE,
        ),
        (
            c"schema_profile.gcs_instance_role",
            c"Whether a server without GCS keys uses its instance's service account.",
            &GCS_INSTANCE_ROLE,
        ),
    ] {
        let detail = c"When off, the metadata service is never asked.";
        GucRegistry::define_bool_guc(name, purpose, detail, setting, GucContext::Suset, GucFlags::default());
    }
}

fn text(setting: &GucSetting<Option<CString>>) -> String {
    datum::from_server(setting.get().unwrap_or_default().as_bytes()).trim().to_owned()
}

/// What the current role is granted.
pub fn host() -> Host {
    Host {
        rights: Rights {
            any_local_path: syscache::may_read_server_files(),
            any_remote_path: syscache::is_superuser(),
            allowed_paths: text(&ALLOWED_PATHS),
            storer: None,
        },
        remote: RemoteSettings {
            s3_endpoint: text(&S3_ENDPOINT),
            s3_region: text(&S3_REGION),
            s3_instance_role: S3_INSTANCE_ROLE.get(),
            azure_instance_role: AZURE_INSTANCE_ROLE.get(),
            gcs_instance_role: GCS_INSTANCE_ROLE.get(),
        },
        max_threads: MAX_THREADS.get() as usize,
        memory_limit: MEMORY_LIMIT_KB.get() as usize * 1024,
    }
}

pub fn notifies() -> bool {
    NOTIFY.get()
}

/// ELTMaestro's run, as far as the connection has said.
pub struct Run {
    pub batch_run_num: Option<i64>,
    pub job_id: Option<i64>,
    pub step_id: Option<i32>,
}

pub fn run() -> Run {
    Run {
        batch_run_num: number(&BATCH_RUN_NUM, "batch_run_num"),
        job_id: number(&JOB_ID, "job_id"),
        step_id: number(&STEP_ID, "step_id"),
    }
}

/// For records beside a version, whose own writing warns of a wrong value.
pub fn batch_run_num() -> Option<i64> {
    BATCH_RUN_NUM.get()?.to_str().ok()?.trim().parse().ok()
}

/// A wrong value must not cost ELTMaestro its save.
fn number<T: std::str::FromStr>(setting: &GucSetting<Option<CString>>, name: &str) -> Option<T> {
    let text = Some(datum::from_server(setting.get()?.as_bytes())).filter(|text| !text.trim().is_empty())?;
    let ignore = |_: &T::Err| {
        report::warn(
            &Error::invalid(format!("ignoring invalid value for schema_profile.{name}: \"{text}\""))
                .with_hint("Set it to a whole number."),
        )
    };
    text.trim().parse().inspect_err(ignore).ok()
}
