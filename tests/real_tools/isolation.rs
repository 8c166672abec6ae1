//! The other tests rely on the real tools being cut off from the network and from the user's credentials.

use gruntle_tests::Tree;

#[test]
fn real_tools_see_loopback_alone_and_dummy_credentials() {
    let config = r#"
        inputs = {
          links = run_cmd("--terragrunt-quiet", "ip", "-brief", "link", "show", "up")
          key   = get_env("AWS_ACCESS_KEY_ID")
          cargo = get_env("CARGO", "unset")
        }
    "#;
    let tree = Tree::new([("terragrunt.hcl", config)]);
    let inputs = &tree.real_tool("terragrunt", &["render", "--json"]).run().exits(0).json()["inputs"];
    let links: Vec<_> = inputs["links"].as_str().unwrap().lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(links, ["lo"]);
    assert_eq!((inputs["key"].as_str(), inputs["cargo"].as_str()), (Some("dummy"), Some("unset")));
}
