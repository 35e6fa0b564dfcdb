"""All the studies of one visitor. Opening another table never discards one."""

from collections.abc import Callable, Collection, Iterator

from linreg.app.sources import File, SavedModel, Source
from linreg.app.study import Study, start_study


class Shelf:
    """The list is replaced and never changed, since pages, jobs and the host read it at any time."""

    def __init__(self) -> None:
        self._studies: list[Study] = []

    def __iter__(self) -> Iterator[Study]:
        """The most recently shown comes first."""
        return iter(self._studies)

    def put(self, study: Study) -> Study:
        if study not in self._studies and not study.source.link:
            study.copy_number = self._get_copy_number(study)
        self._studies = [study, *(other for other in self._studies if other is not study)]
        return study

    def _get_copy_number(self, study: Study) -> int:
        """Return the number that its file already has, or else the next one for that file name."""
        namesakes = [other for other in self if other.source.name == study.source.name]
        for other in namesakes:
            if study.data and other.data and study.data.file.data is other.data.file.data:
                return other.copy_number
        return max((other.copy_number for other in namesakes), default=0) + 1

    def remove(self, study: Study) -> None:
        self._studies = [other for other in self._studies if other is not study]

    def remove_orphaned_forks(self, tab_ids: Collection[str]) -> None:
        """Remove the studies with a link whose owner is not in `tab_ids`, except each link's most recent."""
        most_recent = {study.source.link: study for study in reversed(self._studies)}
        self._studies = [
            study
            for study in self
            if not study.source.link or study.tab_id in tab_ids or study is most_recent.get(study.source.link)
        ]

    def of_public(self, source: Source | SavedModel, tab_id: str | None = None) -> Study:
        """Return the study of `source` that `tab_id` owns, or else the most recent one, or else a new one."""
        studies = [study for study in self if study.source.link == source.link] or [start_study(source)]
        return next((study for study in studies if study.tab_id == tab_id), studies[0])

    def of_sheet(self, file: File, sheet: str | None, tab_id: str) -> Study | None:
        return self._find(
            lambda data: data.file.data is file.data and data.table.layout.sheet == sheet, tab_id
        )

    def of_same_upload(self, file: File, tab_id: str) -> Study | None:
        return self._find(lambda data: (data.name, data.file.data) == (file.name, file.data), tab_id)

    def _find(self, matches: Callable[[Source], bool], tab_id: str) -> Study | None:
        available = (study for study in self if study.is_available_to(tab_id))
        return next((study for study in available if study.data and matches(study.data)), None)

    def own_besides(self, shown: Study) -> list[Study]:
        """Those that no button for a public table leads to. A workbook is there once, at its last sheet."""

        def origin(study: Study) -> int:
            is_upload = study.data and not study.data.file.public
            return id(study.data.file.data if study.data and is_upload else study)

        latest: dict[int, Study] = {}
        for study in self:
            if not study.source.link and origin(study) != origin(shown):
                latest.setdefault(origin(study), study)
        return list(latest.values())
