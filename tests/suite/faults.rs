//! One test for each folder in `tests/faults`, whose `check.py` says what is right and why. The cases are model-written.

use std::fs;

use gruntle_tests::{Run, gruntle_binary, repository};

fn check(group: &str, name: &str) {
    let case = format!("{group}/{}", name.replace('_', "-"));
    Run::program("python3", &["-B", "tests/faults/run.py"]).args(&[gruntle_binary()]).args(&[case]).run().exits(0);
}

macro_rules! cases {
    ($($group:ident: $($name:ident)*;)*) => {
        $(mod $group {
            $(#[test]
            fn $name() {
                super::check(stringify!($group), stringify!($name));
            })*
        })*

        const CASES: &[(&str, &str)] = &[$($((stringify!($group), stringify!($name)),)*)*];
    };
}

#[test]
fn every_folder_is_a_test() {
    let folders = |dir| fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    for case in folders(repository().join("tests/faults")).flat_map(folders) {
        let [name, group] = [&*case, case.parent().unwrap()].map(|path| path.file_name().unwrap().to_str().unwrap());
        assert!(CASES.contains(&(group, &name.replace('-', "_"))), "{group}/{name} is not listed in this file");
    }
}

cases! {
    certainty:
        check_hides_unread_module
        comment_changes_broken_unit
        dependency_outside_folder
        edit_for_another_workspace
        environment_with_default
        error_hides_edit
        error_unsets_other_inputs
        executable_bit
        explanation_goes_in_circles
        git_blobless
        git_submodule
        github_matrix_256
        ignored_files_in_clean_tree
        import_is_not_unlisted
        lfs_file_in_clean_tree
        limit_hides_edit
        limit_predicts_deletes
        mapped_child_module_bump
        mistyped_output_among_many
        moved_block_in_remote_module
        moved_rename_changes_output
        named_var_and_backend_files
        old_error_fails_diff
        optional_default_of_unset_variable
        provider_reads_file
        reading_misses_provider_file
        remote_stack_values
        removed_block_in_remote_module
        report_atlantis_source_dir
        report_checkout_path_trigger
        report_marked_file_diff
        report_remote_state_dependency
        resource_enabled_by_var_file
        tf_action_trigger_diff
        unknown_include
        unknown_path
        unknown_source;
    defaults:
        diff_hides_committed_values
        diff_prints_environment_in_names
        diff_prints_ignored_file
        eval_hides_error
        file_beside_tree_outside_git
        latin1_byte_in_comment
        named_secrets_are_printed
        ordinary_large_inputs
        override_from_targeted_plan
        override_in_shared_module
        override_left_from_last_run
        override_stays_when_root_is_broken
        plan_action_invocations
        reverted_value_exits_zero
        sarif_no_region
        snapshot_lets_secret_be_guessed
        snapshot_overwrites_other_file
        snapshot_replaced_despite_error
        unit_name_starts_workflow_command;
    plan:
        bump_shows_both_versions
        changed_arguments_with_values
        known_output_reaches_dependent;
    repository:
        atlantis_nested_units
        atlantis_odd_dirs
        backend_tf_data_dir
        catalog_stack_in_place
        env_tg_config
        env_tg_feature
        env_tg_source
        env_tg_tf_path
        excluded_units
        folder_name_not_utf8
        git_formats
        parent_with_tf_file
        report_stack_generated_twice
        report_workspace_hook
        root_that_needs_a_var_file
        roots_that_need_a_workspace
        shared_tfvars_called_undeclared
        source_map_one_folder_two_refs
        source_map_outside_root
        source_map_reads_each_ref;
    versions:
        backend_terraform_variable
        lifecycle_destroy_false
        old_dependency_inputs
        old_runs_in_place
        report_backend_copied_by_hook
        report_config_only_folder
        report_encryption_invalid
        report_encryption_key_renamed
        report_foreach_unknown_keys
        report_lock_mismatch
        report_module_outside_copy
        report_provider_removed
        report_sensitive_output
        tf116_store_contains
        tf_convert
        tf_ephemeralasnull
        tf_output_type
        tg_autoinclude_deep_merge_order
        tg_autoinclude_include_block
        tg_autoinclude_overrides_missing_value
        tg_cas_relative_source
        tg_feature_typed_default
        tg_mutable
        tg_source_from_dependency
        tg_stack_autoinclude_file_locals
        tg_stack_autoinclude_refs
        tg_stack_dependency_outputs
        tg_string_input_interpolation
        tofu112_created_trigger
        tofu112_yaml_merge_list;
}
