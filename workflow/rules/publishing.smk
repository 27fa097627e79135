# The published results: writing them, checking a run against them, and drawing them again.
# `publish` and `verify` declare no output, so each runs whenever it is asked for. Each shows its
# log, without the lines that begin and end every log.


rule publish:
    """Copy the built-in studies that were begun, or those named, to results/published."""
    input:
        files=files_to_publish,
        trials=lambda wildcards: trials_of(*studies_to_publish()),
    log:
        "results/logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=publish_arguments,
    shell:
        "{params.step:q} rbfgrow.reporting.publishing.publish {params.arguments:q} {log:q} && sed '1d;$d' {log:q}"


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
                "cubes": list(map(unprefixed, input.cubes)),
                "published": f"{PUBLISHED}/cubes",
                "listing": "results/verify.csv",
            }
        ),
    shell:
        "{params.step:q} rbfgrow.reporting.publishing.verify {params.arguments:q} {log:q} && sed '1d;$d' {log:q}"


for name in PUBLISHABLE:

    rule:
        name:
            f"redraw_{name}"
        input:
            redraw_inputs(name),
        output:
            redrawn_files(name),
        log:
            f"results/logs/redraw_{name}.log",
        conda:
            ENVIRONMENT
        params:
            step=step,
            arguments=redraw_arguments(name),
            code=redraw_code(name),
            template=REPORT_TEMPLATES,
        shell:
            "{params.step:q} rbfgrow.reporting.publishing.redraw {params.arguments:q} {log:q}"
