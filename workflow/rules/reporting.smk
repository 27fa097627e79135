# Tables, figures and the report, from cubes alone. The exhibits of one maker that show the same
# trials are one rule, which waits for those trials only. On a cluster these rules share a job.

for batch in BATCHES:

    rule:
        name:
            batch.name
        input:
            exhibit_inputs(batch),
        output:
            [
                report(
                    f"results/{{study}}/{file}",
                    caption="../report/exhibit.rst",
                    category=Path(file).parent.name.title(),
                    labels={"name": Path(file).stem, "title": title},
                )
                for file, title in batch.group.previews.items()
            ],
            [f"results/{{study}}/{f}" for f in batch.group.outputs if f not in batch.group.previews],
        log:
            f"results/{{study}}/logs/exhibits/{batch.name}.log",
        wildcard_constraints:
            study=one_of(batch.group.studies),
        group:
            "exhibits"
        conda:
            ENVIRONMENT
        params:
            step=step,
            arguments=exhibit_arguments(batch),
            code=exhibit_code(batch),
        shell:
            "{params.step:q} rbfgrow.reporting.exhibits.make_exhibits {params.arguments:q} {log:q}"


rule html_report:
    input:
        lambda wildcards: [*exhibits_of(wildcards.study), *cubes_of(wildcards.study)],
    output:
        report("results/{study}/report.html", caption="../report/report.rst", category="Report"),
        "results/{study}/exhibits.tex",
    log:
        "results/{study}/logs/report.log",
    wildcard_constraints:
        study=one_of(STUDIES),
    group:
        "exhibits"
    conda:
        ENVIRONMENT
    params:
        step=step,
        arguments=report_arguments,
        code=code_of("rbfgrow.reporting.report"),
        template=REPORT_TEMPLATES,
    shell:
        "{params.step:q} rbfgrow.reporting.report.write_report {params.arguments:q} {log:q}"
