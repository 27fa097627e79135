"""Neither rule declares an output, so each runs whenever it is asked for."""


rule publish:
    """Copy the paper and frontier studies' tables, figures, ledger and cubes to results/published."""
    input:
        PUBLISHED_FILES,
    log:
        "results/logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments=lambda wildcards, input: json.dumps(
            {"files": list(input), "destination": "results/published"}
        ),
    shell:
        "{STEP:q} rbfgrow.reporting.publishing.publish {params.arguments:q} {log:q} && cat {log:q}"


rule verify:
    """Bring the studies that were run up to date, and compare them with the published cubes."""
    input:
        cubes_to_verify,
    log:
        "results/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments=lambda wildcards, input: json.dumps(
            {"cubes": list(input), "published": PUBLISHED_CUBES, "listing": "results/verify.csv"}
        ),
    shell:
        "{STEP:q} rbfgrow.reporting.publishing.verify {params.arguments:q} {log:q} && cat {log:q}"
