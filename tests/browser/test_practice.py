"""One practice from a link to its end."""

from dtviz.exercises.practice import Practice
from tests.exercises.test_practice import slow_answer


def test_a_practice_from_start_to_end(visit):
    student = visit("/practice?exercise=id3-12-1", size=(1280, 720))
    student.sees("Question 1 of 11")
    assert student.main.locator("[data-node]:visible").count() == 1

    student.type("Your answer", "0.637")  # 8 against 4, in natural logarithms
    student.sees("natural logarithms")
    assert "0.918" not in student.text
    student.type("Your answer", "0.918")
    student.sees("Right. Entropy: 0.918.")
    student.press("Hint")
    student.sees("place = park. Rows by “sold out”: yes 3, no 1.")
    student.press("Show the answer")
    student.sees("Information gain of place: 0.648.")

    student.go("Gains")
    assert "weather" not in student.text  # the other pages still show the melons
    student.page.go_back()
    student.sees("Question 3 of 11")
    student.page.reload()
    student.sees("Question 3 of 11")

    same = Practice.start("id3-12-1", "en")
    while same.position < 2:
        same.help()
    while question := same.question:
        same.answer(answer := slow_answer(same))
        if question.choices:
            student.click(
                student.main.get_by_role("button", name=question.shown(answer), exact=True)
            )
        else:
            student.type("Your answer", answer)
    student.sees("9 of 11 right at the first try")
    student.sees("Entropy in bits needs base 2")
    assert b"0.648" in student.download("Solution sheet")
    student.press("Explore this tree")
    student.sees("ID3 tree for “sold out”")
