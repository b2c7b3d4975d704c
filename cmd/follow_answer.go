package cmd

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"

	"squadls/squads/client"
	"squadls/squads/tasks"
)

// canAnswer reports whether a person is at the terminal that out writes to.
func canAnswer(out *printer) bool { return out.terminal && term.IsTerminal(int(os.Stdin.Fd())) }

// readingTime is less than a person needs to read a question and answer it. A
// line that comes sooner was typed ahead, perhaps for the shell or the question before.
const readingTime = 250 * time.Millisecond

// takeAnswers answers the task's questions with the lines that are typed. A read
// of the terminal cannot be interrupted, so this ends with the process.
func (p *progress) takeAnswers(ctx context.Context, client *client.Client) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan() && ctx.Err() == nil; {
		text := strings.TrimSpace(lines.Text())
		if text == "" {
			continue
		}
		id, answer, err := p.answerIn(text, time.Now())
		if err == nil {
			_, err = client.Answer(ctx, id, answer)
		}
		if err != nil {
			p.mu.Lock()
			p.erase()
			p.out.block("  ", red, err.Error())
			p.draw()
			p.mu.Unlock()
		}
	}
}

// answerIn reads a line as the answer to the question on the screen.
func (p *progress) answerIn(text string, read time.Time) (id string, _ tasks.Answer, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	question := p.task.Question
	if question == nil || read.Sub(p.askedAt) < readingTime {
		return "", tasks.Answer{}, fmt.Errorf("%q was typed before a question was asked, so it is not taken as an answer", text)
	}
	return p.task.ID, tasks.Answer{Text: choiceFor(text, question.Choices), Question: question.ID}, nil
}

// numbered reports whether choices go by their places. Among "3" and "5", a 2 is just a 2.
func numbered(choices []string) bool {
	return len(choices) > 0 && !slices.ContainsFunc(choices, func(choice string) bool { return strings.IndexAny(choice, "0123456789") == 0 })
}

// choiceFor reads a number as the choice in that place.
func choiceFor(typed string, choices []string) string {
	if n, err := strconv.Atoi(typed); err == nil && n >= 1 && n <= len(choices) && numbered(choices) {
		return choices[n-1]
	}
	return typed
}
