/* SDL opens GL for itself, and closes it again: twice, three frames of a rectangle through its renderer. */
#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <stdio.h>

static int play(void)
{
    SDL_Window *window = NULL;
    SDL_Renderer *renderer = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) || SDL_CreateWindowAndRenderer(32, 32, 0, &window, &renderer))
        return fprintf(stderr, "%s\n", SDL_GetError());
    for (Uint8 frame = 1; frame <= 3; frame++) {
        Uint32 pixel = 0;
        SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255);
        SDL_RenderClear(renderer);
        SDL_SetRenderDrawColor(renderer, frame, 2, 3, 255);
        SDL_RenderFillRect(renderer, &(SDL_Rect){4, 6, 10, 5});
        SDL_RenderReadPixels(renderer, &(SDL_Rect){5, 7, 1, 1}, SDL_PIXELFORMAT_RGBA8888, &pixel, 4);
        printf("%08x\n", pixel);
        SDL_RenderPresent(renderer);
    }
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}

int main(void)
{
    int status = play();
    return status ? status : play();
}
