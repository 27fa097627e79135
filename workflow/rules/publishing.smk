# Neither rule declares an output, so each runs whenever it is asked for.


rule publish:
    """Copy the paper and frontier studies' tables, figures, ledger and cubes to results/published."""
    input:
        files=files_to_publish,
        trials=lambda wildcards: trials_of(*PUBLISHED_STUDIES),
    log:
        "results/logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=lambda wildcards, input: json.dumps(
            {"files": list(input.files), "destination": "results/published"}
        ),
    shell:
        "{params.step:q} rbfgrow.reporting.publishing.publish {params.arguments:q} {log:q} && cat {log:q}"


rule verify:
    """Bring the studies that were run up to date, and compare them with the published cubes."""
    input:
        cubes=lambda wildcards: [cube for study in studies_to_verify() for cube in cubes_of(study)],
        trials=lambda wildcards: trials_of(*studies_to_verify()),
    log:
        "results/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=lambda wildcards, input: json.dumps(
            {
                "cubes": list(input.cubes),
                "published": PUBLISHED_CUBES,
                "listing": "results/verify.csv",
            }
        ),
    shell:
        "{params.step:q} rbfgrow.reporting.publishing.verify {params.arguments:q} {log:q} && cat {log:q}"
