//! What users stored with release 0.1.0, or wrote against it, still works. Nothing here may change.

/// For each file, the hashes of what 0.1.0 generated and answered under both frozen profiles.
const HASHES: &[(&str, [u64; 2])] = &[
    ("big_mod", [0x8a62_0adf_4bef_69ce, 0x87d4_0c28_7e23_6245]),
    ("bullseye", [0xffc6_42ce_5a48_114a, 0x906a_3464_2c54_e993]),
    ("conditions", [0x9019_05c5_f306_24ad, 0x7ff1_674b_d12a_12f7]),
    ("grandmaster", [0x4586_37db_9609_e158, 0x5141_7110_45d3_e480]),
    ("krug", [0x509e_b7fd_97a1_5854, 0x0a7c_c42c_5f9c_9062]),
    ("overflowing", [0x92e6_3b77_7a6c_1e94, 0xf6ea_dfb5_6d67_a861]),
    ("own_names", [0x87ad_4431_ff45_4aef, 0x1c30_dd07_5877_b10e]),
    ("queen", [0x9f29_d1f7_2fce_0644, 0x985d_a8bd_103c_feff]),
    ("spread", [0xe23a_00ed_a73b_7e6e, 0xcaa3_a9fd_57d6_9607]),
    ("wide_sum", [0xece3_11ce_f1a0_8022, 0xf656_2a2e_9158_bfcd]),
];

#[test]
fn stored_problem_files_and_seeds_give_the_same_bytes() {
    use crate::common::{casemill, hash, pipe, run};
    for &(name, hashes) in HASHES {
        let path = format!("{}/tests/released/{name}.py", env!("CARGO_MANIFEST_DIR"));
        let found = ["uniform -n 5000 --seed 3", "exhaustive --max 3"].map(|options| {
            let cases =
                run(casemill(&["gen", &path, "--profile"]).args(options.split(' '))).success();
            let framing: &[_] = if name == "grandmaster" { &["--framing", "count"] } else { &[] };
            let answers = pipe(casemill(&["solve", &path]).args(framing), &cases).success();
            hash(&(cases + &answers))
        });
        assert_eq!(found, hashes, "{name}");
    }
}
