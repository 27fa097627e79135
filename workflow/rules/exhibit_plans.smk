# What the targets, and the rules for exhibits, reports and publishing, look up in the plans.

import json
from importlib.resources import files

from rbfgrow.study.config import unknown
from rbfgrow.study.exhibit_plan import (
    PUBLISHED_STUDIES,
    REPORT_FILES,
    cube_files,
    drawn_files,
    published_name,
)
from rbfgrow.study.printed import paper_files

REPORT_TEMPLATES = digest(
    [
        file.read_text(encoding="utf-8")
        for file in sorted(files("rbfgrow.reporting").iterdir(), key=str)
        if file.name.endswith((".jinja", ".css", ".js"))
    ]
)
PUBLISHABLE = [study for study in PUBLISHED_STUDIES if study in STUDIES]


def groups_of(study):
    return [group for group in EXHIBITS.values() if study in group.studies]


def experiments_of(study):
    with one_line_errors():
        if study not in STUDIES:
            raise InputError(f"{CONFIG_FOLDERS[0] / 'studies.yaml'} has no study {study}.")
        return list(STUDIES[study].definitions)


def exhibits_of(study):
    return [f"results/{study}/{file}" for group in groups_of(study) for file in group.outputs]


def announce(page):
    """Have the quiet logger end with the page's path. Other loggers skip an empty message."""
    logger.info("", extra={"rbfgrow_report": PREFIX + page})
    return page


def whole_study(study):
    # Snakemake rebuilds a missing or stale file only if a target names it.
    def inputs(wildcards):
        cubes = [f"results/{study}/{file}" for file in cube_files(experiments_of(study))]
        page = announce(f"results/{study}/report.html")
        return [page, *exhibits_of(study), *cubes, *trials_of(study)]

    return inputs


def files_read_by(group):
    # Files, not folders: a folder's date does not change when a file in it is edited.
    paths = map(workflow_file, group.reads)
    return [as_input(file) for path in paths for file in (sorted(path.glob("*.*")) or [path])]


def papers_of(study):
    with one_line_errors():
        return STUDIES[study].papers


def printed_files(study):
    return [as_input(file) for paper in papers_of(study) for file in paper_files(paper.file)]


def drawing_code(study, *modules):
    """A fingerprint of the modules, and of those that the study's papers name."""
    named = (path for paper in papers_of(study) for path in paper.functions)
    return code_fingerprint((*modules, *dict.fromkeys(named)))


def exhibit_code(batch):
    modules = "rbfgrow.reporting.exhibits", batch.group.maker
    return lambda wildcards: drawing_code(wildcards.study, *modules)


def exhibit_inputs(batch):
    def inputs(wildcards):
        folder = f"results/{batch.source(wildcards.study)}"
        cubes = [f"{folder}/{file}" for file in cube_files(batch.selection)]
        return [*files_read_by(batch.group), *printed_files(wildcards.study), *cubes]

    return inputs


def exhibit_arguments(batch):
    return lambda wildcards: json.dumps(
        {
            "folder": f"results/{wildcards.study}",
            "maker": batch.group.maker,
            "titles": batch.group.titles,
            "experiments": list(batch.selection),
            "source": f"results/{batch.source(wildcards.study)}",
            "printed": STUDIES[wildcards.study].printed,
        }
    )


def report_contents(study):
    groups = groups_of(study)
    return {
        "title": STUDIES[study].title,
        "tables": {name: title for group in groups for name, title in group.tables.items()},
        "figures": {name: title for group in groups for name, title in group.figures.items()},
        "experiments": experiments_of(study),
        "files": [file for group in groups for file in group.files],
        "printed": STUDIES[study].printed,
    }


def report_arguments(wildcards):
    folder = f"results/{wildcards.study}"
    given = [os.path.relpath(file) for file in workflow.config_settings.configfiles]
    remake = {"target_folder": PREFIX + folder, "configfiles": given}
    return json.dumps({"folder": folder, **report_contents(wildcards.study), **remake})


def public_files(study):
    """What is published of a study, by path inside its folder."""
    return [*drawn_files(groups_of(study)), *cube_files(experiments_of(study))]


def begun(studies):
    """Those of the studies that have trials on disk."""
    return [study for study in studies if Path(PREFIX, "results", study, "trials").is_dir()]


def studies_to_publish():
    """Those named with `--config publish=`; else those that were begun; else all."""
    asked = config.get("publish", [])
    asked = asked if isinstance(asked, list) else str(asked).split(",")
    with one_line_errors():
        for study in asked:
            if study not in PUBLISHABLE:
                raise InputError(f"Config error in publish: {unknown('study', study, PUBLISHABLE)}")
    return asked or begun(PUBLISHABLE) or PUBLISHABLE


def files_to_publish(wildcards):
    return [
        f"results/{name}/{file}" for name in studies_to_publish() for file in public_files(name)
    ]


def page_titles(studies):
    return {published_name(study, "report.html"): STUDIES[study].title for study in studies}


def publish_arguments(wildcards):
    others = [study for study in PUBLISHABLE if study not in studies_to_publish()]
    keep = [published_name(study, file) for study in others for file in public_files(study)]
    return json.dumps(
        {
            "files": files_to_publish(wildcards),
            "destination": PUBLISHED,
            "keep": keep,
            "pages": page_titles(PUBLISHABLE),
        }
    )


def studies_to_verify():
    """A user's study if one is given; else every study that was begun, or the quick one."""
    return begun(STUDIES) if begun(STUDIES) and "study" not in CONFIG else [DEFAULT_STUDY]


def published_cubes(study):
    return [workflow_file(f"{PUBLISHED}/{file}") for file in cube_files(experiments_of(study))]


def redrawn_files(study):
    names = drawn_files(groups_of(study))
    return [f"results/redrawn/{published_name(study, name)}" for name in names]


def published_studies():
    return [name for name in PUBLISHABLE if any(map(Path.exists, published_cubes(name)))]


def redrawn_reports(wildcards):
    """The files of every study that is published. The papers' report is named last."""
    studies = published_studies()
    with one_line_errors():
        if not studies:
            raise InputError(f"{PUBLISHED} holds no study. Run the target `publish` first.")
    for study in reversed(studies):
        announce(f"results/redrawn/{published_name(study, 'report.html')}")
    return [file for study in studies for file in redrawn_files(study)]


def redraw_inputs(study):
    def inputs(wildcards):
        with one_line_errors():
            for cube in published_cubes(study):
                if not cube.exists():
                    raise InputError(
                        f"{cube} is missing. Restore it, or publish the study again with: "
                        f"snakemake --cores all publish --config publish={study}"
                    )
        read = [file for group in groups_of(study) for file in files_read_by(group)]
        return [*map(as_input, published_cubes(study)), *dict.fromkeys(read + printed_files(study))]

    return inputs


def redraw_code(study):
    makers = [group.maker for group in groups_of(study)]
    return lambda wildcards: drawing_code(study, "rbfgrow.reporting.publishing", *makers)


def redraw_arguments(study):
    makers = [
        {"maker": group.maker, "titles": group.titles, "experiments": group.experiments}
        for group in groups_of(study)
    ]
    return lambda wildcards: json.dumps(
        {
            "study": study,
            "makers": makers,
            "report": report_contents(study),
            "files": drawn_files(groups_of(study)),
            "destination": "results/redrawn",
            "pages": page_titles(published_studies()),
        }
    )
